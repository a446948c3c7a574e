(class_declaration "extension" name: (user_type) @name) @extension
(class_declaration "struct" name: (type_identifier) @name body: (_) @body) @definition.struct
(class_declaration name: (type_identifier) @name body: (enum_class_body) @body) @definition.enum
(class_declaration name: (type_identifier) @name body: (_) @body) @definition.class
(protocol_declaration name: (type_identifier) @name body: (_) @body) @definition.interface
(typealias_declaration (type_identifier) @name (user_type)? @type) @definition.type
(function_declaration
  (simple_identifier) @name
  [(user_type) (optional_type)]? @type
  (function_body) @body) @definition.function
(protocol_function_declaration (simple_identifier) @name (user_type)? @type) @definition.function
(init_declaration "init" @name (function_body) @body) @definition.function
(property_declaration
  (pattern (simple_identifier) @name)
  (type_annotation)? @type
  (computed_property) @body) @definition.function
(property_declaration
  (pattern (simple_identifier) @name)
  (type_annotation)? @type
  [(call_expression) (try_expression) (await_expression)]? @value) @definition.variable

[(lambda_literal) (for_statement) (if_statement)] @scope

(inheritance_specifier (user_type) @base)
(parameter (simple_identifier) @local.parameter . [(user_type) (optional_type) (function_type) (array_type)] @type)
(lambda_parameter (simple_identifier) @local)
(for_statement (pattern) @local)
(if_statement bound_identifier: (simple_identifier) @local)
(guard_statement bound_identifier: (simple_identifier) @local)

(call_expression . (_) @call (call_suffix))

[(comment) (multiline_comment)] @comment
