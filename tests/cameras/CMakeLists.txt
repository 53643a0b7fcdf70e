cairn_script_tests(cameras video heif xisf microscopes raw carried_notes)
