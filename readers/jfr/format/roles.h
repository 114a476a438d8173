/* The types and fields that are known by name.
 *
 * To read another event, name it here, and give it a row in the table of metrics/streams.c,
 * spans.c or counters.c. */
#ifndef SM_READERS_JFR_FORMAT_ROLES_H
#define SM_READERS_JFR_FORMAT_ROLES_H

/* clang-format off */
#define SM_JFR_POOLS(X) \
    X(STRING, "java.lang.String") \
    X(THREAD, "java.lang.Thread") \
    X(STACK_TRACE, "jdk.types.StackTrace") \
    X(THREAD_STATE, "jdk.types.ThreadState")

/* These tell how to take the others, so a first pass over the chunk reads them. */
#define SM_JFR_CONTEXT_EVENTS(X) \
    X(SETTING, "jdk.ActiveSetting") \
    X(DATADOG_SETTINGS, "datadog.DatadogProfilerConfig") \
    X(RECORDING, "jdk.ActiveRecording") \
    X(JVM_INFORMATION, "jdk.JVMInformation") \
    X(CPU_INFORMATION, "jdk.CPUInformation") \
    X(CONTAINER, "jdk.ContainerConfiguration") \
    X(HEAP_CONFIGURATION, "jdk.GCHeapConfiguration") \
    X(THREAD_START, "jdk.ThreadStart") \
    X(THREAD_END, "jdk.ThreadEnd") \
    X(THREAD_ALLOCATION, "jdk.ThreadAllocationStatistics") \
    X(DATA_LOSS, "jdk.DataLoss")

/* Read in that pass too. */
#define SM_JFR_GC_EVENTS(X) \
    X(COLLECTION, "jdk.GarbageCollection") \
    X(G1_COLLECTION, "jdk.G1GarbageCollection") \
    X(PAUSE, "jdk.GCPhasePause") \
    X(PAUSE_PHASE, "jdk.GCPhasePauseLevel1") \
    X(CONCURRENT_PHASE, "jdk.GCPhaseConcurrent") \
    X(ALLOCATION_STALL, "jdk.ZAllocationStall") \
    X(HEAP_SUMMARY, "jdk.GCHeapSummary") \
    X(METASPACE_SUMMARY, "jdk.MetaspaceSummary") \
    X(GC_CPU_TIME, "jdk.GCCPUTime") \
    X(EVACUATION_FAILED, "jdk.EvacuationFailed") \
    X(PROMOTION_FAILED, "jdk.PromotionFailed") \
    X(CONCURRENT_MODE_FAILURE, "jdk.ConcurrentModeFailure")

/* Read in the second pass. Up to WALL_SAMPLE they often repeat but for their time. */
#define SM_JFR_OTHER_EVENTS(X) \
    X(EXECUTION_SAMPLE, "jdk.ExecutionSample") \
    X(NATIVE_SAMPLE, "jdk.NativeMethodSample") \
    X(WALL_SAMPLE, "profiler.WallClockSample") \
    X(CPU_TIME_SAMPLE, "jdk.CPUTimeSample") \
    X(SAMPLES_LOST, "jdk.CPUTimeSamplesLost") \
    X(DATADOG_CPU, "datadog.ExecutionSample") \
    X(DATADOG_WALL, "datadog.MethodSample") \
    X(ALLOCATION_SAMPLE, "jdk.ObjectAllocationSample") \
    X(NEW_TLAB, "jdk.ObjectAllocationInNewTLAB") \
    X(OUTSIDE_TLAB, "jdk.ObjectAllocationOutsideTLAB") \
    X(DATADOG_ALLOCATION, "datadog.ObjectSample") \
    X(MALLOC, "profiler.Malloc") \
    X(OLD_OBJECT, "jdk.OldObjectSample") \
    X(LIVE_OBJECT, "profiler.LiveObject") \
    X(DATADOG_LIVE_OBJECT, "datadog.HeapLiveObject") \
    X(MONITOR_ENTER, "jdk.JavaMonitorEnter") \
    X(THREAD_PARK, "jdk.ThreadPark") \
    X(SLEEP, "jdk.ThreadSleep") \
    X(NATIVE_LOCK, "profiler.NativeLock") \
    X(PINNED, "jdk.VirtualThreadPinned") \
    X(SOCKET_READ, "jdk.SocketRead") \
    X(SOCKET_WRITE, "jdk.SocketWrite") \
    X(FILE_READ, "jdk.FileRead") \
    X(FILE_WRITE, "jdk.FileWrite") \
    X(FILE_FORCE, "jdk.FileForce") \
    X(EXCEPTION, "jdk.JavaExceptionThrow") \
    X(ERROR, "jdk.JavaErrorThrow") \
    X(VM_OPERATION, "jdk.ExecuteVMOperation") \
    X(SYSTEM_GC, "jdk.SystemGC") \
    X(SAFEPOINT, "jdk.SafepointBegin") \
    X(COMPILATION, "jdk.Compilation") \
    X(DEOPTIMIZATION, "jdk.Deoptimization") \
    X(METHOD_TRACE, "jdk.MethodTrace") \
    X(PROFILER_SPAN, "profiler.Span") \
    X(THREAD_DUMP, "jdk.ThreadDump") \
    X(CPU_LOAD, "jdk.CPULoad") \
    X(EXCEPTION_STATISTICS, "jdk.ExceptionStatistics") \
    X(COMPILER_STATISTICS, "jdk.CompilerStatistics") \
    X(CODE_CACHE, "jdk.CodeCacheStatistics") \
    X(CODE_CACHE_FULL, "jdk.CodeCacheFull") \
    X(THROTTLING, "jdk.ContainerCPUThrottling") \
    X(CONTAINER_MEMORY, "jdk.ContainerMemoryUsage") \
    X(NATIVE_MEMORY, "jdk.NativeMemoryUsage") \
    X(NATIVE_MEMORY_TOTAL, "jdk.NativeMemoryUsageTotal") \
    X(RESIDENT_SIZE, "jdk.ResidentSetSize") \
    X(METHOD_TIMING, "jdk.MethodTiming")

#define SM_JFR_ROLES(X) \
    SM_JFR_POOLS(X) SM_JFR_CONTEXT_EVENTS(X) SM_JFR_GC_EVENTS(X) SM_JFR_OTHER_EVENTS(X)

/* The fields that decoding sets at once, at most 63. Of two with one name in a flattened type, the
 * first. Any other is found through values.h, which is slower. */
#define SM_JFR_FIELDS(X) \
    X(START, "startTime") X(DURATION, "duration") X(STACK, "stackTrace") \
    X(EVENT_THREAD, "eventThread") X(SAMPLED_THREAD, "sampledThread") X(STATE, "state") \
    X(SAMPLES, "samples") X(FAILED, "failed") X(PERIOD, "samplingPeriod") X(LOST, "lostSamples") \
    X(WEIGHT, "weight") X(ALLOCATION_SIZE, "allocationSize") X(TLAB_SIZE, "tlabSize") \
    X(SIZE, "size") X(OBJECT_CLASS, "objectClass") X(MONITOR_CLASS, "monitorClass") \
    X(PARKED_CLASS, "parkedClass") X(THROWN_CLASS, "thrownClass") \
    X(TIMEOUT, "timeout") X(UNTIL, "until") \
    X(TRUNCATED, "truncated") X(FRAMES, "frames") X(METHOD, "method") X(LINE, "lineNumber") \
    X(TYPE, "type") X(NAME, "name") X(DESCRIPTOR, "descriptor") \
    X(JAVA_NAME, "javaName") X(JAVA_ID, "javaThreadId") X(OS_NAME, "osName") X(OS_ID, "osThreadId") \
    X(VIRTUAL, "virtual") X(ID, "id") X(VALUE, "value") X(AMOUNT, "amount") \
    X(GC_ID, "gcId") X(CAUSE, "cause") X(WHEN, "when") \
    X(SUM_OF_PAUSES, "sumOfPauses") X(LONGEST_PAUSE, "longestPause") \
    X(HEAP_USED, "heapUsed") X(HEAP_COMMITTED, "committedSize") \
    X(USED, "used") X(COMMITTED, "committed") \
    X(USER_TIME, "userTime") X(SYSTEM_TIME, "systemTime") X(REAL_TIME, "realTime")

#define SM_JFR_ENUMERATE(name, text) SM_JFR_##name,
/* A type that is not read is UNWANTED. An event that a program defined is CUSTOM. */
typedef enum sm_jfr_role {
    SM_JFR_UNWANTED, SM_JFR_ROLES(SM_JFR_ENUMERATE) SM_JFR_CUSTOM, SM_JFR_ROLE_COUNT
} sm_jfr_role;
typedef enum sm_jfr_field {
    SM_JFR_UNREAD, SM_JFR_FIELDS(SM_JFR_ENUMERATE) SM_JFR_FIELD_COUNT
} sm_jfr_field;
/* clang-format on */

/* Where the events that give context start, GC's among them, and where the others do. */
#define SM_JFR_FIRST_CONTEXT_EVENT SM_JFR_SETTING
#define SM_JFR_FIRST_OTHER_EVENT SM_JFR_EXECUTION_SAMPLE

#endif
