"""Flow memories follow a route through its resolved calls."""

FILES = {
    "web.py": """
        import orders

        @app.route("/orders", methods=["POST", "PUT"])
        def create(request):
            request.read_form()
            return orders.place()

        @app.get("/health")
        def health():
            return orders.save()
    """,
    "orders.py": """
        from mail import send

        class Request:
            def read_form(self): ...

        def place():
            save()
            confirm()

        def confirm():
            send()

        def save(): ...
    """,
    "mail.py": "def send(): ...",
}


def flows(repo):
    return [memory for memory in repo.project.list() if memory.kind == "flow"]


def test_a_flow_is_told_anchored_and_kept_up(repo):
    repo.commit(files=FILES | {"examples/web.py": FILES["web.py"]})
    repo.project.build()
    [flow] = flows(repo)
    assert flow.text == (
        "The route `POST /orders` and the route `PUT /orders` run `create` in web.py, which calls "
        "`place` (orders.py), which calls `save` (orders.py) and `confirm` (orders.py). "
        "`confirm` calls `send` (mail.py)."
    )
    assert [anchor["symbol"] for anchor in flow.anchors] == ["create", "place", "save", "confirm"]
    assert flow.freshness == "fresh"

    repo.commit(files={"orders.py": FILES["orders.py"].replace("confirm", "thank")})
    repo.project.build()
    [later] = flows(repo)
    assert (later.id, later.freshness) == (flow.id, "fresh")
    assert "`thank` calls `send`" in later.text

    repo.commit(files={"web.py": None})
    repo.project.build()
    assert flows(repo) == []
