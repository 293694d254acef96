"""The dashboard. `python app.py` is `lmc-dash serve`, and a WSGI host serves `app:server`."""

import os
import sys

if __name__ == "__main__":
    from lmc_dash.cli import main

    main(["serve", *sys.argv[1:]])
else:
    from lmc_dash.data.library import Library
    from lmc_dash.lessons import load_lessons
    from lmc_dash.web.app import create_app
    from lmc_dash.web.server import start_scheduler

    app = create_app(start_scheduler(os.environ.get("LMC_BROKER")), Library(), load_lessons())
    server = app.server
