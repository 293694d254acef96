"""The dashboard. `python app.py` is `lmc-dash serve`, and a WSGI host serves `app:server`."""

import sys

if __name__ == "__main__":
    from lmc_dash.cli import main

    main(["serve", *sys.argv[1:]])
elif __name__ != "__mp_main__":  # as which a worker process imports it
    from lmc_dash.cli.serving import app_from_environment

    app = app_from_environment()
    server = app.server
