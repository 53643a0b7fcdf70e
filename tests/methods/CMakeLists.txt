cairn_script_tests(methods bending composing watching)
add_custom_target(methods_tests DEPENDS cairn)
