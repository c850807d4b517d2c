"""Any mail: its MIME parts and headers, who sent it and to which list, and mail that is no notification."""
