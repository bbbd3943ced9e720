from kprag.cli import main

raise SystemExit(main())
