<verbosegc xmlns="http://www.ibm.com/j9/verbosegc" version="1">
<initialized id="1" timestamp="2026-01-31T12:00:00.000">
  <attribute name="gcPolicy" value="-Xgcpolicy:balanced" />
  <attribute name="maxHeapSize" value="0x2000" />
  <system><attribute name="numCPUs" value="4" /></system>
  <vmargs>
    <vmarg name="-Xgcpolicy:balanced" />
    <vmarg name="-Dpassword=hunter2" />
    <vmarg name="-Xverbosegclog:/home/hunter2/gc.xml" />
    <vmarg name="-Dsun.java.launcher.pid=77" />
  </vmargs>
</initialized>
<exclusive-start id="2" timestamp="2026-01-31T12:00:01.000" />
<allocation-taxation id="3" taxation-threshold="1024" timestamp="2026-01-31T12:00:01.000" />
<gc-start id="5" type="global mark phase" timestamp="2026-01-31T12:00:01.000">
  <mem-info id="6" free="3000" total="8192" percent="36"></mem-info>
</gc-start>
<gc-op id="7" type="mark increment" timems="2.000" timestamp="2026-01-31T12:00:01.002" />
<gc-end id="8" type="global mark phase" durationms="2.500" timestamp="2026-01-31T12:00:01.003">
  <mem-info id="9" free="3000" total="8192" percent="36"></mem-info>
</gc-end>
<concurrent-start id="10" type="GMP work packet processing" timestamp="2026-01-31T12:00:01.003">
</concurrent-start>
<exclusive-end id="11" timestamp="2026-01-31T12:00:01.003" durationms="3.000" />
<exclusive-start id="12" timestamp="2026-01-31T12:00:01.503" />
<concurrent-end id="13" type="GMP work packet processing" timestamp="2026-01-31T12:00:01.503">
<gc-op id="14" type="mark increment" timems="500.000" timestamp="2026-01-31T12:00:01.503" />
</concurrent-end>
<allocation-taxation id="15" taxation-threshold="2048" timestamp="2026-01-31T12:00:01.503" />
<gc-start id="16" type="partial gc" timestamp="2026-01-31T12:00:01.503">
  <mem-info id="17" free="2000" total="8192" percent="24">
    <mem type="eden" free="0" total="2048" percent="0" />
  </mem-info>
</gc-start>
<gc-op id="18" type="sweep" timems="1.000" timestamp="2026-01-31T12:00:01.504" />
<gc-op id="19" type="copy forward" timems="7.000" timestamp="2026-01-31T12:00:01.511" />
<gc-end id="20" type="partial gc" durationms="8.500" timestamp="2026-01-31T12:00:01.512">
  <mem-info id="21" free="6192" total="8192" percent="75">
    <mem type="eden" free="2048" total="2048" percent="100" />
  </mem-info>
</gc-end>
<exclusive-end id="22" timestamp="2026-01-31T12:00:01.512" durationms="9.000" />
