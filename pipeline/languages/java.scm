(package_declaration [(identifier) (scoped_identifier)] @package)

(class_declaration name: (_) @name body: (_) @body) @definition.class
(record_declaration name: (_) @name body: (_) @body) @definition.class
(interface_declaration name: (_) @name body: (_) @body) @definition.interface
(annotation_type_declaration name: (_) @name body: (_) @body) @definition.interface
(enum_declaration name: (_) @name body: (_) @body) @definition.enum
(method_declaration type: (_) @type name: (_) @name body: (_)? @body) @definition.function
(constructor_declaration name: (_) @name body: (_) @body) @definition.function
(field_declaration
  (modifiers "static" "final")
  type: (_) @type
  declarator: (variable_declarator name: (_) @name value: (_)? @value) @definition.constant)

[(block) (lambda_expression) (for_statement) (enhanced_for_statement) (catch_clause)] @scope
(object_creation_expression (class_body) @scope.detached)

(superclass (_) @base)
(type_list (_) @base)
(field_declaration type: (_) @type declarator: (variable_declarator name: (_) @local))
(formal_parameter type: (_) @type name: (_) @local)
(spread_parameter (variable_declarator name: (_) @local))
(local_variable_declaration type: (_) @type declarator: (variable_declarator name: (_) @local value: (_)? @value))
(enhanced_for_statement type: (_) @type name: (_) @local)
(resource type: (_) @type name: (_) @local value: (_) @value)
(instanceof_expression right: (_) @type name: (_) @local)
(catch_formal_parameter name: (_) @local)
(lambda_expression parameters: [(identifier) (inferred_parameters)] @local)

(import_declaration (scoped_identifier) @use .)
(import_declaration [(identifier) (scoped_identifier)] @use.all (asterisk))

(method_invocation object: (_)? @receiver name: (_) @call)
(method_reference . (_) @receiver . (identifier) @call)
(object_creation_expression type: (_) @call)

[(line_comment) (block_comment)] @comment

; Spring
(class_declaration (modifiers (annotation name: (_) @_name arguments: (_) @options) @mount.class)
  (#eq? @_name "RequestMapping"))
(method_declaration
  (modifiers [(annotation name: (_) @method arguments: (_) @options) (marker_annotation name: (_) @method)] @route)
  (#match? @method "^(Get|Post|Put|Patch|Delete|Request)Mapping$"))
