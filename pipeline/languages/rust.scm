(function_item name: (_) @name return_type: (_)? @type body: (_) @body) @definition.function
(function_signature_item name: (_) @name return_type: (_)? @type) @definition.function
(struct_item name: (_) @name body: (_)? @body) @definition.struct
(union_item name: (_) @name body: (_) @body) @definition.struct
(enum_item name: (_) @name body: (_) @body) @definition.enum
(trait_item name: (_) @name body: (_) @body) @definition.trait
(type_item name: (_) @name type: (_) @type) @definition.type
(mod_item name: (_) @name body: (_) @body) @definition.module
(macro_definition name: (_) @name) @definition.macro
(const_item name: (_) @name type: (_) @type value: (_)? @value) @definition.constant
(static_item name: (_) @name type: (_) @type value: (_)? @value) @definition.constant
(impl_item type: (_) @name (#set! last)) @extension

[(block) (closure_expression) (if_expression) (while_expression) (for_expression) (match_arm)] @scope

(impl_item trait: (_) @base)
(trait_item bounds: (trait_bounds [(type_identifier) (scoped_type_identifier) (generic_type)] @base))
(struct_item body: (field_declaration_list (field_declaration name: (_) @field type: (_) @type)))
(parameter pattern: (_) @local.parameter type: (_) @type)
(closure_parameters [(identifier) (tuple_pattern) (reference_pattern)] @local)
(let_declaration pattern: (_) @local type: (_)? @type value: (_)? @value)
(let_condition pattern: (_) @local value: (_) @value)
(for_expression pattern: (_) @local)
(match_pattern . (_) @local)
(_
  pattern: (tuple_struct_pattern type: (_) @_case . (identifier) @local .)
  value: (_) @value
  (#any-of? @_case "Some" "Ok"))
(let_declaration
  pattern: (identifier) @local
  value: (match_expression
    value: (_) @value
    body: (match_block (match_arm
      pattern: (match_pattern (tuple_struct_pattern type: (_) @_case . (identifier) @_inner))
      value: (identifier) @_result)))
  (#any-of? @_case "Some" "Ok")
  (#eq? @_inner @_result))

(use_declaration argument: (_) @use (#set! relative))
(extern_crate_declaration name: (_) @use alias: (_) @alias (#set! relative))
(mod_item name: (_) @import @alias !body)

(call_expression function: (_) @call)
(macro_invocation macro: (_) @call.macro)
; A macro's arguments are not parsed, so calls in them are read from the tokens.
(token_tree (identifier) @call.tokens . (token_tree))

[(line_comment) (block_comment)] @comment
