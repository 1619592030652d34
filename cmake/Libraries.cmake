# Each folder of src/ is a library, which may use those named after USES and whatever they may use.
# tests/unit/test_layers.py reads this list, and refuses an include that goes against it.
include(${CMAKE_CURRENT_LIST_DIR}/FolderLibrary.cmake)

folder_library(support)
folder_library(target USES support)
folder_library(isa USES target)
folder_library(ir USES isa)
folder_library(analysis USES ir)
folder_library(object USES isa)

# The way that a kernel takes.
folder_library(frontend USES target)
folder_library(import USES ir)
folder_library(opt USES analysis)
folder_library(lower USES analysis)
folder_library(gcn/flow USES analysis)
folder_library(gcn/select USES analysis)
folder_library(gcn/combine USES analysis)
folder_library(gcn/pipeline USES analysis)
folder_library(gcn/schedule USES analysis)
folder_library(gcn/exec USES analysis)
folder_library(gcn/regalloc USES analysis)
folder_library(gcn/emit USES analysis object)
folder_library(gcn/finish USES gcn/emit)
folder_library(r600 USES analysis object)

folder_library(sim USES object)
folder_library(launch USES sim)
folder_library(report USES sim)

folder_library(driver USES frontend import opt lower gcn/flow gcn/select gcn/combine gcn/pipeline gcn/schedule gcn/exec
               gcn/regalloc gcn/finish r600 sim)
folder_library(api OBJECT USES driver launch report)
folder_library(cli OBJECT USES api)

# These reach the rest through the public C API alone; see Runtimes.cmake.
folder_library(runtime/hsa OBJECT)
folder_library(runtime/opencl OBJECT)
folder_library(runtime/triton OBJECT)
