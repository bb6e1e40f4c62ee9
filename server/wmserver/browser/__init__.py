"""The browser extension's host. Installed scripts name `wmserver.browser.host`, so it must stay here."""
