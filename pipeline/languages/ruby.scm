(class name: (_) @name body: (_)? @body) @definition.class
(module name: (_) @name body: (_)? @body) @definition.module
(method name: (_) @name body: (_)? @body) @definition.function
(singleton_method name: (_) @name body: (_)? @body) @definition.function
(assignment left: (constant) @name right: (_) @value) @definition.constant

[(block) (do_block) (lambda)] @scope

(superclass (_) @base)
(call !receiver method: (_) @_mix arguments: (argument_list [(constant) (scope_resolution)] @base)
  (#any-of? @_mix "include" "extend" "prepend"))
(method_parameters (identifier) @local)
(method_parameters (_ name: (identifier) @local))
[(block_parameters) (lambda_parameters) (left_assignment_list) (exception_variable)] @local
(assignment left: (identifier) @local.parameter right: (_) @value)
(operator_assignment left: (identifier) @local.parameter right: (_) @value)
(assignment left: (instance_variable) @field right: (_) @value)
(operator_assignment left: (instance_variable) @field right: (_) @value)

(call !receiver method: (_) @_require arguments: (argument_list . (string) @import)
  (#any-of? @_require "require" "require_relative"))

(call receiver: (_)? @receiver method: (identifier) @call)
; A bare name is a call unless it is a variable.
(call receiver: (identifier) @call)
(assignment right: (identifier) @call)
(_ condition: (identifier) @call)
(program (identifier) @call)
(body_statement (identifier) @call)
(block_body (identifier) @call)
(then (identifier) @call)
(else (identifier) @call)
(binary (identifier) @call)
(unary (identifier) @call)
(argument_list (identifier) @call)
(interpolation (identifier) @call)

(comment) @comment
