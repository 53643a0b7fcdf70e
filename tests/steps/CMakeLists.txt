cairn_script_tests(steps definitions pictures volumes commands)
