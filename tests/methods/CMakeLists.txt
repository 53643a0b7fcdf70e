cairn_script_tests(methods bending composing watching)
