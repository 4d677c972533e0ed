<?xml version="1.0" encoding="utf-8"?>
<!-- The only folders whose files another app can be lent: one for the camera, and one for sharing. -->
<paths>
    <cache-path name="inbox" path="inbox/" />
    <cache-path name="outbox" path="outbox/" />
</paths>
