from iris_rna.cli.main import main

raise SystemExit(main())
