# Script behind sm_embed: writes the bytes of all INPUTS to OUTPUT as the C array SYMBOL.
set(bytes "")
foreach(input ${INPUTS})
  file(READ "${input}" hex HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," more "${hex}")
  string(APPEND bytes "${more}")
endforeach()
file(WRITE "${OUTPUT}" "const char ${SYMBOL}[] = {${bytes}0};\n")
