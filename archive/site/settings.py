"""The one settings module. Everything that varies comes from the environment: see docs/settings.md."""

from pathlib import Path
from urllib.parse import urlsplit

from archive.site import environment as env

ARCHIVE_DATA_DIR = env.data_dir()
ARCHIVE_BASE_URL = env.base_url()
ARCHIVE_NAME = env.text("ARCHIVE_NAME", "GitBox Archive")
ARCHIVE_SEARCH = env.text("ARCHIVE_SEARCH")
ARCHIVE_SEARCH_USER = env.text("ARCHIVE_SEARCH_USER")
ARCHIVE_SEARCH_PASSWORD = env.text("ARCHIVE_SEARCH_PASSWORD")
ARCHIVE_SEARCH_CA_FILE = env.text("ARCHIVE_SEARCH_CA_FILE")
ARCHIVE_SEARCH_SECONDS = env.number("ARCHIVE_SEARCH_SECONDS", 10)
ARCHIVE_SEARCHES_PER_MINUTE = env.number("ARCHIVE_SEARCHES_PER_MINUTE", 300)
ARCHIVE_BLAMES_PER_MINUTE = env.number("ARCHIVE_BLAMES_PER_MINUTE", 60 if ARCHIVE_SEARCHES_PER_MINUTE else 0)
ARCHIVE_SERVER_USER = env.text("ARCHIVE_SERVER_USER")
ARCHIVE_SERVER_PASSWORD = env.text("ARCHIVE_SERVER_PASSWORD")
ARCHIVE_PONYMAIL_COOKIE = env.text("ARCHIVE_PONYMAIL_COOKIE")
ARCHIVE_GITHUB_TOKEN = env.text("ARCHIVE_GITHUB_TOKEN")
ARCHIVE_GITHUB_URL = env.github_url("ARCHIVE_GITHUB_URL")
ARCHIVE_SYNC_SECONDS = env.number("ARCHIVE_SYNC_SECONDS", 900)
ARCHIVE_RECHECK_SECONDS = env.number("ARCHIVE_RECHECK_SECONDS", 86_400)
ARCHIVE_CACHED_PAGES = env.number("ARCHIVE_CACHED_PAGES", 2000)
ARCHIVE_RENDERED_THREADS = env.number("ARCHIVE_RENDERED_THREADS", 5000)
ARCHIVE_MODEL = env.text("ARCHIVE_MODEL")
ARCHIVE_TRUSTED_SENDERS = env.senders("ARCHIVE_TRUSTED_SENDERS")
ARCHIVE_REQUIRE_LOGIN = env.flag("ARCHIVE_REQUIRE_LOGIN")
ARCHIVE_SHOW_REMOVED = env.flag("ARCHIVE_SHOW_REMOVED")
ARCHIVE_JIRA_URL = env.text("ARCHIVE_JIRA_URL", "https://issues.apache.org/jira").rstrip("/")

_HTTPS = ARCHIVE_BASE_URL.startswith("https:")
# This server speaks plain HTTP, so an https address means that a proxy stands before it.
ARCHIVE_PROXIES = env.number("ARCHIVE_PROXIES", int(_HTTPS))

DEBUG = env.flag("ARCHIVE_DEBUG")
SECRET_KEY = env.text("ARCHIVE_SECRET_KEY") or env.secret_key(ARCHIVE_DATA_DIR)
ALLOWED_HOSTS = [
    "localhost",
    "127.0.0.1",
    "[::1]",
    *env.text("ARCHIVE_ALLOWED_HOSTS").replace(",", " ").split(),
]
if _host := urlsplit(ARCHIVE_BASE_URL).hostname:
    ALLOWED_HOSTS.append(f"[{_host}]" if ":" in _host else _host)
    CSRF_TRUSTED_ORIGINS = [ARCHIVE_BASE_URL]
if _HTTPS:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(ARCHIVE_BASE_URL).netloc
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # These ask for `includeSubDomains` and `preload`, which would bind other people's sites under the same name.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

DATABASES = {"default": env.database(ARCHIVE_DATA_DIR)}
CACHES = {
    "default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
    # In memory, so that no purged text is left on a disk. See `archive.web.caching`.
    "pages": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "LOCATION": "pages",
        "TIMEOUT": 3600,
        "OPTIONS": {"MAX_ENTRIES": max(ARCHIVE_CACHED_PAGES, 1)},
    },
    # Blame's pages are too large for that, and too costly to do without.
    "blame": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "LOCATION": "blame",
        "TIMEOUT": 3600,
        "OPTIONS": {"MAX_ENTRIES": 100},
    },
    # Shared by this machine's workers. It is not in the database, where a count would wait for imports.
    "limits": {
        "BACKEND": "diskcache.DjangoCache",
        "LOCATION": str(ARCHIVE_DATA_DIR / "limits"),
        "SHARDS": 1,
        "DATABASE_TIMEOUT": 5,
        "OPTIONS": {"sqlite_synchronous": 0},
    },
}
RATELIMIT_USE_CACHE = "limits"
RATELIMIT_FAIL_OPEN = True

INSTALLED_APPS = [
    "archive",
    "archive.site.admin.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_tasks",
    "django_tasks_db",
]
TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend"}}
MIDDLEWARE = [
    "archive.web.middleware.security_policy",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "archive.web.caching.PageCache",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "archive.web.middleware.ConditionalRequests",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "archive.site.authentication.device_cookie",
    "archive.web.middleware.ReaderMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "archive.site.urls"
WSGI_APPLICATION = "archive.site.wsgi.application"

# A wheel carries the templates inside the app. In a checkout they are at the top.
_PACKAGE = Path(__file__).resolve().parent.parent
_TEMPLATES = (_PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent) / "templates"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "DIRS": [_TEMPLATES],
        "OPTIONS": {
            "environment": "archive.web.templating.environment",
            "context_processors": ["django.contrib.auth.context_processors.auth", "archive.web.context.site"],
        },
    },
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_TEMPLATES / "django"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]

# WhiteNoise serves straight from the apps, so there is no `collectstatic` step.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 3600

LOGIN_URL = "login"
CSRF_FAILURE_VIEW = "archive.web.views.accounts.stale_form"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"
AUTHENTICATION_BACKENDS = ["archive.site.authentication.ThrottledBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

TIME_ZONE = "UTC"
USE_I18N = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "opensearch": {"level": "ERROR"},
        "huggingface_hub": {"level": "ERROR"},
    },
}
