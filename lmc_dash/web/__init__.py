"""The dashboard: pages, answers to the page, and jobs."""
