(function_declaration name: (_) @name return_type: (_)? @type body: (_) @body) @definition.function
(generator_function_declaration name: (_) @name body: (_) @body) @definition.function
(function_signature name: (_) @name return_type: (_)? @type) @definition.function
(abstract_class_declaration name: (_) @name body: (_) @body) @definition.class
(interface_declaration name: (_) @name body: (_) @body) @definition.interface
(enum_declaration name: (_) @name body: (_) @body) @definition.enum
(type_alias_declaration name: (_) @name value: (_) @body) @definition.type
(internal_module name: (identifier) @name body: (_) @body) @definition.module
(class_body (method_definition name: (_) @name return_type: (_)? @type body: (_) @body) @definition.method)
(class_body (method_signature name: (_) @name return_type: (_)? @type) @definition.method)
(interface_body (method_signature name: (_) @name return_type: (_)? @type) @definition.method)
(abstract_method_signature name: (_) @name return_type: (_)? @type) @definition.method
(public_field_definition
  name: (_) @name
  value: (arrow_function return_type: (_)? @type body: (_) @body)) @definition.method
(variable_declarator
  name: (identifier) @name
  value: [
    (arrow_function return_type: (_)? @type body: (_) @body)
    (function_expression return_type: (_)? @type body: (_) @body)]) @definition.function
(lexical_declaration
  "const"
  (variable_declarator name: (identifier) @name type: (_)? @type value: (_) @value) @definition.constant)
(variable_declarator name: (identifier) @name type: (_)? @type value: (_)? @value) @definition.variable

[(function_type) (object_type) (call_signature) (construct_signature)] @scope

(extends_clause value: (_) @base)
(implements_clause (_) @base)
(extends_type_clause type: (_) @base)
(public_field_definition name: (_) @field type: (_)? @type value: (_)? @value)
(interface_body (property_signature name: (_) @field type: (_) @type))
(optional_parameter (accessibility_modifier) pattern: (identifier) @field type: (_) @type)
(required_parameter (accessibility_modifier) pattern: (identifier) @field type: (_) @type)
(required_parameter pattern: (_) @local type: (_)? @type)
(optional_parameter pattern: (_) @local type: (_)? @type)
