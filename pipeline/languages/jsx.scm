; Using a component calls it. Lower-case names are HTML.
(jsx_opening_element name: (_) @call (#match? @call "^[A-Z]|\\."))
(jsx_self_closing_element name: (_) @call (#match? @call "^[A-Z]|\\."))

; A comment among children, and the space that a formatter spells out at the end of a line.
(jsx_element (jsx_expression . (comment) .) @layout)
(jsx_element (jsx_expression (string) @_space (#match? @_space "^. .$")) @layout)
