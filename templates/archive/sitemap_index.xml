<?xml version="1.0" encoding="UTF-8"?>
<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% for name, page in runs %}<sitemap><loc>{{ base_url }}{{ url('repository-sitemap', name) }}?page={{ page }}</loc></sitemap>
{% endfor %}</sitemapindex>
