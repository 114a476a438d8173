<?xml version="1.0" ?>
<verbosegc xmlns="http://www.ibm.com/j9/verbosegc" version="1">
<initialized id="1" timestamp="2026-01-31T12:00:00.000">
</initialized>
<exclusive-start id="2" timestamp="2026-01-31T12:00:01.000" intervalms="1000.000">
  <response-info timems="0.500" idlems="0.100" threads="2" lastname="a &amp; b" />
</exclusive-start>
<af-start id="3" totalBytesRequested="24" timestamp="2026-01-31T12:00:01.000" />
<gc-start id="5" type="scavenge" timestamp="2026-01-31T12:00:01.000">
  <mem-info id="6" free="6000" total="10000" percent="60">
    <mem type="nursery" free="0" total="3000" percent="0" />
    <mem type="tenure" free="6000" total="7000" percent="85" />
  </mem-info>
</gc-start>
the application says 1 < 2 & goes on
<gc-op id="7" type="scavenge" timems="4.000" timestamp="2026-01-31T12:00:01.004" />
<gc-end id="8" type="scavenge" durationms="4.500" usertimems="8.000" systemtimems="1.000"
        timestamp="2026-01-31T12:00:01.005">
  <mem-info id="9" free="8200" total="10000" percent="82">
    <mem type="nursery" free="2500" total="3000" percent="83" />
    <mem type="tenure" free="5700" total="7000" percent="81" />
  </mem-info>
</gc-end>
<exclusive-end id="13" timestamp="2026-01-31T12:00:01.005" durationms="5.000" />
<exclusive-start id="14" timestamp="2026-01-31T12:00:02.000" intervalms="1000.000" />
<exclusive-end id="15" timestamp="2026-01-31T12:00:02.001" durationms="1.000" />
