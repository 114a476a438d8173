<?xml version='1.0' encoding='UTF-8'?>
<hotspot_log version='160 1' process='100' time_ms='1769860800000'>
<vm_arguments>
<args>
-XX:+UseParallelGC -XX:+PrintGCDetails
</args>
</vm_arguments>
<tty>
<writer thread='1'/>
1.000: [GC (Allocation Failure) [PSYoungGen: 8192K-&gt;1024K(9216K)] 8192K-&gt;2048K(32768K), 0.01<writer thread='2'/>
00000 secs]
2.000: [Full GC (System.gc()) [PSYoungGen: 2048K-&gt;0K(9216K)] [ParOldGen: 1024K-&gt;1536K(23552K)] 3072K-&gt;1536K(32768K), 0.0500000 secs]
