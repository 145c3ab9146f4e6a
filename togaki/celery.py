"""The Celery application. Its one task is in `annotator.jobs.running`."""

from celery import Celery
from kombu.transport import sqlalchemy

# As a transport option this would be passed on to SQLAlchemy, which refuses it.
sqlalchemy.Transport.polling_interval = 0.1

app = Celery("togaki")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
