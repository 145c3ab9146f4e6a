"""Background work. The job's row is the truth; Celery only carries its id."""
