; `TEST(Suite, Name) {}` and its kin, which the grammar takes for functions named after the macro.
(function_definition
  !type
  declarator: (function_declarator
    declarator: (identifier) @macro
    parameters: [
      (parameter_list . (parameter_declaration type: (_) @name !declarator) .)
      (parameter_list
        . (parameter_declaration type: (_) @owner !declarator)
        . (parameter_declaration type: (_) @name !declarator) .)])
  body: (_) @body
  (#match? @macro "^([A-Z]+_)*TEST(_[A-Z]+)*$")) @definition.function

(namespace_definition name: (_) @name) @namespace
(class_specifier name: (_) @name body: (_) @body) @definition.class
(alias_declaration name: (_) @name type: (_) @type) @definition.type
; A pure virtual method has no other definition.
(field_declaration
  type: (_) @type
  declarator: (function_declarator declarator: (field_identifier) @name)
  default_value: (_) @body) @definition.method

[(lambda_expression) (for_range_loop)] @scope

(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)
(field_declaration type: (_) @type declarator: (reference_declarator (field_identifier) @field))
(for_range_loop type: (_) @type declarator: [(identifier) @local (_ (identifier) @local)])
(optional_parameter_declaration type: (_) @type declarator: [(identifier) @local.parameter (_ (identifier) @local.parameter)])

(using_declaration "namespace" (_) @use.all)
(using_declaration . "using" . (qualified_identifier) @use)

(new_expression type: (_) @call)
(declaration type: (_) @call declarator: (init_declarator value: (argument_list)))
