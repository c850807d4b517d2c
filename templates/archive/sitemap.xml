<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% for page in pages %}<url><loc>{{ base_url }}{{ page }}</loc></url>
{% endfor %}{% for thread in threads %}<url><loc>{{ base_url }}{{ thread.get_absolute_url() }}</loc>{% if thread.is_placed %}<lastmod>{{ thread.at.date().isoformat() }}</lastmod>{% endif %}</url>
{% endfor %}</urlset>
