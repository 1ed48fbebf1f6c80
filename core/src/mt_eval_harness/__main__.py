from mt_eval_harness._cli.main import main

main()
