(namespace_definition name: (_) @package)

(class_declaration name: (_) @name body: (_) @body) @definition.class
(interface_declaration name: (_) @name body: (_) @body) @definition.interface
(trait_declaration name: (_) @name body: (_) @body) @definition.trait
(enum_declaration name: (_) @name body: (_) @body) @definition.enum
(function_definition name: (_) @name return_type: (_)? @type body: (_) @body) @definition.function
(method_declaration name: (_) @name return_type: (_)? @type body: (_)? @body) @definition.function
(const_element . (name) @name) @definition.constant

[(arrow_function) (anonymous_function)] @scope
(anonymous_class) @scope.detached

(base_clause (_) @base)
(class_interface_clause (_) @base)
(use_declaration [(name) (qualified_name)] @base)
(property_declaration type: (_) @type (property_element name: (_) @field))
(property_promotion_parameter type: (_) @type name: (_) @field)
(property_promotion_parameter type: (_) @type name: (_) @local)
(simple_parameter type: (_)? @type name: (_) @local)
(assignment_expression left: (variable_name) @local right: (_) @value)
(assignment_expression
  left: (member_access_expression object: (_) @_this name: (name) @field)
  right: (_) @value
  (#eq? @_this "$this"))

((namespace_use_declaration) @use (#set! keywords "use function const"))
(require_expression [(string) @import (encapsed_string) @import (binary_expression right: (_) @import)])
(require_once_expression [(string) @import (encapsed_string) @import (binary_expression right: (_) @import)])
(include_expression [(string) @import (encapsed_string) @import (binary_expression right: (_) @import)])
(include_once_expression [(string) @import (encapsed_string) @import (binary_expression right: (_) @import)])

(function_call_expression function: (_) @call)
(member_call_expression object: (_) @receiver name: (_) @call)
(nullsafe_member_call_expression object: (_) @receiver name: (_) @call)
(scoped_call_expression scope: (_) @receiver name: (_) @call)
(object_creation_expression [(name) (qualified_name)] @call)

(comment) @comment
