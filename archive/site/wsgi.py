import os
import pkgutil
from importlib import import_module

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from django.utils.module_loading import import_string

from archive import workers
from archive.web import views

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "archive.site.settings")
application = get_wsgi_application()
# For `serve`. Its module can be imported only once Django is set up.
dispatcher = import_string("archive.web.dispatcher.Dispatcher")(application)

# Loads the views now, and not in the first request.
get_resolver().check()
for module in pkgutil.iter_modules(views.__path__):
    import_module(f"{views.__name__}.{module.name}")
workers.collect_garbage_as_the_site_does()
