# Has BOLT rewrite PROGRAM by the record in LAYOUT. The program as it was linked stays in FOLDER, for the next record.
file(ARCHIVE_EXTRACT INPUT ${LAYOUT} DESTINATION ${FOLDER})
file(RENAME ${PROGRAM} ${FOLDER}/swell)
# Without -use-gnu-stack, GNU's strip damages the result.
execute_process(COMMAND ${BOLT} ${FOLDER}/swell -o ${PROGRAM} -data=${FOLDER}/layout.yaml -infer-stale-profile
                        -reorder-blocks=ext-tsp -reorder-functions=cdsort -split-functions -split-all-cold -split-eh
                        -hugify -use-gnu-stack
                OUTPUT_FILE ${FOLDER}/log ERROR_FILE ${FOLDER}/log RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  file(REMOVE ${PROGRAM})
  message(FATAL_ERROR "BOLT failed; see ${FOLDER}/log. Configure with -DSWELL_BOLT=OFF to build without it.")
endif()
