<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% for page in urlset -%}
<url><loc>{{ page["location"] }}</loc>{% if page["lastmod"] %}<lastmod>{{ page["lastmod"].date() }}</lastmod>{% endif %}</url>
{% endfor -%}
</urlset>
