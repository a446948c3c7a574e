(namespace_declaration name: (_) @package)
(file_scoped_namespace_declaration name: (_) @package)

(class_declaration name: (_) @name body: (_)? @body) @definition.class
(record_declaration name: (_) @name body: (_)? @body) @definition.class
(struct_declaration name: (_) @name body: (_)? @body) @definition.struct
(interface_declaration name: (_) @name body: (_)? @body) @definition.interface
(enum_declaration name: (_) @name body: (_)? @body) @definition.enum
(delegate_declaration name: (_) @name) @definition.type
(method_declaration returns: (_) @type name: (_) @name body: (_)? @body) @definition.function
(constructor_declaration name: (_) @name body: (_)? @body) @definition.function
(local_function_statement type: (_) @type name: (_) @name body: (_)? @body) @definition.function
(property_declaration
  type: (_) @type
  name: (_) @name
  [(accessor_list (accessor_declaration body: (_))) (arrow_expression_clause)] @body) @definition.function
(field_declaration
  (modifier) @_const
  (variable_declaration type: (_) @type (variable_declarator name: (_) @name) @definition.constant)
  (#eq? @_const "const"))

[(block) (lambda_expression) (for_statement) (foreach_statement)] @scope

(base_list [(identifier) (qualified_name) (generic_name)] @base)
(property_declaration type: (_) @type name: (_) @field)
(parameter type: (_)? @type name: (_) @local)
(implicit_parameter) @local
(variable_declaration type: (_) @type (variable_declarator name: (_) @local . (_)? @value))
(foreach_statement type: (_) @type left: (_) @local)
(declaration_expression type: (_) @type name: (_) @local)
(declaration_pattern type: (_) @type name: (_) @local)

(using_directive !name [(identifier) (qualified_name)] @use.all)
(using_directive name: (_) @alias (qualified_name) @use)

(invocation_expression function: [(identifier) (generic_name) (member_access_expression)] @call)
(conditional_access_expression
  condition: (_) @receiver
  (invocation_expression function: (member_binding_expression) @call))
(object_creation_expression type: (_) @call)

[(comment) (documentation_comment)] @comment
