(function_definition name: (_) @name body: (_) @body) @definition.function
(program (variable_assignment name: (variable_name) @name) @definition.variable)
(program (declaration_command (variable_assignment name: (variable_name) @name) @definition.variable))

(command name: (_) @_source . argument: (_) @import.all (#any-of? @_source "source" "."))

(command name: (command_name (word) @call) (#match? @call "^\\w[\\w:-]*$"))

(comment) @comment
