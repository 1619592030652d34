// Prints ViennaCL's OpenCL programs, which the library writes at run time, each one
// ended by a zero byte. A stand-in takes the place of its OpenCL layer, so no device is needed.
// The suite appends the headers of its programs, and a main() that calls print().
#define VIENNACL_OCL_KERNEL_HPP_
#define VIENNACL_OCL_PLATFORM_HPP_
#define VIENNACL_OCL_UTILS_HPP_
#define VIENNACL_LINALG_OPENCL_COMMON_HPP_

#include <iostream>
#include <map>
#include <string>

using cl_context = int;

namespace viennacl::ocl {
constexpr int nvidia_id = 1;

class context {
 public:
  const context& handle() const { return *this; }
  const context& current_device() const { return *this; }
  cl_context get() const { return 0; }
  int vendor_id() const { return 0; }
  void add_program(const std::string& text, const std::string&) { std::cout << text << '\0'; }
};

template <class T>
struct DOUBLE_PRECISION_CHECKER {
  static void apply(const context&) {}
};

template <class T>
struct type_to_string {
  static std::string apply() { return T(0.5) == 0 ? "int" : sizeof(T) == 4 ? "float" : "double"; }
};

template <class T>
void append_double_precision_pragma(const context&, std::string&) {}
}  // namespace viennacl::ocl

namespace viennacl::linalg::opencl::detail {
std::string sparse_dense_matmult_kernel_name(bool transposed, bool row_major_in, bool row_major_out) {
  return std::string("product_") + "nt"[transposed] + "cr"[row_major_in] + "cr"[row_major_out];
}
}  // namespace viennacl::linalg::opencl::detail

template <class... Programs>
int print() {
  viennacl::ocl::context context;
  (Programs::init(context), ...);
  return 0;
}
