<verbosegc version="1">
<con event="kickoff" timestamp="Jan 31 12:00:00 2026">
</con>
<sys id="1" timestamp="Sat Jan 31 12:00:01 2026" intervalms="0.000">
  <time exclusiveaccessms="0.010" />
  <tenured freebytes="1000" totalbytes="10000" percent="10" />
  <gc type="global" id="1" totalid="1" intervalms="0.000">
    <timesms mark="20.000" sweep="4.000" compact="0.000" total="24.500" />
    <tenured freebytes="7000" totalbytes="10000" percent="70" />
  </gc>
  <tenured freebytes="6900" totalbytes="10000" percent="69" />
  <time totalms="25.000" />
</sys>
</verbosegc>
