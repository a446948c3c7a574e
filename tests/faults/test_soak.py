from support.soak import Soak


def test_a_short_soak_loses_nothing_and_ends_healthy(repo):
    soak = Soak(repo, seed=1)
    soak.run(rounds=1, pause=1.2)
    assert soak.acknowledged
    assert soak.lost() == set()
    assert soak.wrong == []
    assert soak.faults_left() == []
