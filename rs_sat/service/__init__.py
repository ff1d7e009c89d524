"""The analysis service: routes over a queue of jobs in SQLite, each run by a worker process. See docs/service.md."""
