<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.paydesk.Console</id>
  <name>Paydesk</name>
  <summary>Investigate and repair your record of payments</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      Paydesk keeps your own record of payments, subscriptions, refunds and disputes from Stripe, the App Store and
      Google Play. Support staff answer customers and disputes in it, operators preview and run repairs, and engineers
      watch how their systems are told.
    </p>
  </description>
  <launchable type="desktop-id">org.paydesk.Console.desktop</launchable>
  <url type="homepage">https://paydesk.example/</url>
  <provides>
    <binary>paydesk</binary>
    <binary>paydesk-console</binary>
    <mediatype>x-scheme-handler/paydesk</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="0.1.0" date="2027-01-04"/>
  </releases>
</component>
