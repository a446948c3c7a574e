(function_declaration name: (_) @name body: (_) @body) @definition.function
(generator_function_declaration name: (_) @name body: (_) @body) @definition.function
(class_body (method_definition name: (_) @name body: (_) @body) @definition.method)
(field_definition property: (_) @name value: (arrow_function body: (_) @body)) @definition.method
(variable_declarator
  name: (identifier) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @definition.function
(lexical_declaration "const" (variable_declarator name: (identifier) @name value: (_) @value) @definition.constant)
(variable_declarator name: (identifier) @name value: (_)? @value) @definition.variable

(class_heritage (_) @base)
(field_definition property: (_) @field value: (_)? @value)
(formal_parameters (_) @local)
