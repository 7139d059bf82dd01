# Each library uses only those above it.
add_subdirectory(base)
add_subdirectory(mcp)
add_subdirectory(tools/jobs)
