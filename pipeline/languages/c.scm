; C++ reads this file too.

(function_definition
  type: (_)? @type
  declarator: [
    (function_declarator declarator: (_) @name)
    (_ (function_declarator declarator: (_) @name))
    (pointer_declarator (pointer_declarator (function_declarator declarator: (_) @name)))]
  body: (_) @body) @definition.function
(type_definition type: (struct_specifier body: (_) @body) declarator: (type_identifier) @name) @definition.struct
(type_definition
  type: (_) @type
  declarator: [
    (type_identifier) @name
    (pointer_declarator declarator: (type_identifier) @name)
    (function_declarator (parenthesized_declarator (pointer_declarator (type_identifier) @name)))]) @definition.type
(struct_specifier name: (_) @name body: (_) @body) @definition.struct
(union_specifier name: (_) @name body: (_) @body) @definition.struct
(enum_specifier name: (_) @name body: (_) @body) @definition.enum
(preproc_function_def name: (_) @name value: (_)? @body) @definition.macro
(preproc_def name: (_) @name value: (_) @value) @definition.constant
(declaration
  type: (_) @type
  declarator: (init_declarator
    declarator: [(identifier) @name (_ (identifier) @name) (_ (_ . (identifier) @name))]
    value: (_) @value)) @definition.variable

[(compound_statement) (for_statement)] @scope

(declaration type: (_) @type declarator: [(identifier) @local.parameter (pointer_declarator (identifier) @local.parameter)])
(parameter_declaration
  type: (_) @type
  declarator: [(identifier) @local.parameter (_ (identifier) @local.parameter)])
(parameter_declaration
  declarator: (function_declarator (parenthesized_declarator (_ (identifier) @local.parameter))))
(field_declaration type: (_) @type declarator: [(field_identifier) @field (pointer_declarator (field_identifier) @field)])

(preproc_include path: (_) @import)

(call_expression function: (_) @call)

(comment) @comment
