// A static site's redirect. It works without this too, but then drops the anchor of the link that led here.
const { to } = document.currentScript.dataset;
location.replace(location.hash ? to.split("#")[0] + location.hash : to);
