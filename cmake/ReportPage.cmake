# Joins the report's page, style and scripts into one string, in the source file SWELL_REPORT_PAGE_SOURCE.
block(PROPAGATE SWELL_REPORT_PAGE_SOURCE)
  set(folder ${PROJECT_SOURCE_DIR}/src/report/page)
  set(scripts elements.js profile.js graph.js pressure.js roofline.js report.js)
  foreach(file report.html report.css ${scripts})
    file(READ ${folder}/${file} text_of_${file})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${file})
  endforeach()
  set(report_style "${text_of_report.css}")
  foreach(file ${scripts})
    string(APPEND report_scripts "${text_of_${file}}\n")
  endforeach()
  string(CONFIGURE "${text_of_report.html}" page @ONLY)

  set(SWELL_REPORT_PAGE_SOURCE ${PROJECT_BINARY_DIR}/generated/report_page.cpp)
  file(CONFIGURE OUTPUT ${SWELL_REPORT_PAGE_SOURCE} @ONLY CONTENT [[
#include <string_view>

namespace swell::report {
extern const std::string_view kPage = R"page(@page@)page";
}
]])
endblock()
