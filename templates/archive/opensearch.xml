<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>{{ site_name[:16] }}</ShortName>
  <Description>Search {{ site_name }}</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image type="image/svg+xml">{{ base_url }}{{ static('archive/icon.svg') }}</Image>
  <Url type="text/html" template="{{ base_url }}{{ url('search') }}?q={searchTerms}"/>
  <Url type="application/atom+xml" template="{{ base_url }}{{ url('search-feed', 'atom') }}?q={searchTerms}"/>
</OpenSearchDescription>
