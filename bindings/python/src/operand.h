// A Python object as an ik_tensor.
#pragma once

#include "view.h"

void load_operand_errors(nb::module_ &module);

class Operand {
  public:
    enum Role {
        input,
        optional_input,
        promoted_input, // a Python number is weak, and must be converted before use
        output
    };

    Operand() = default;
    explicit Operand(nb::handle value, Role role = input);
    // An input that is cast to `dtype` at once.
    Operand(nb::handle value, ik_dtype dtype, const ik_context *ctx, Role role = promoted_input);
    Operand(const Operand &) = delete;
    Operand &operator=(const Operand &) = delete;

    // Becomes a new array. Its axes lie in memory in the order of `like`'s, or row-major for NULL.
    void allocate(ik_dtype dtype, const ik_shape &shape, const ik_tensor *like);

    // Becomes a copy in another dtype. A Python int must fit that dtype.
    void convert(ik_dtype dtype, const ik_context *ctx);

    // NULL for an optional input that is None.
    operator const ik_tensor *() const { return tensor.dtype ? &tensor : nullptr; }
    const ik_tensor *operator->() const { return &tensor; }
    const ik_tensor &get() const { return tensor; }
    ik_shape shape() const;
    nb::object array() const;

    // A Python int, float or complex, which adopts the precision of the arrays beside it.
    bool is_weak() const { return weak; }
    // Whether convert would refuse it.
    bool overflows(ik_dtype dtype) const;
    // Whether it is a Python number that the dtype, a float below f32, holds less well than f32.
    bool is_rounded_by(ik_dtype dtype, const ik_context *ctx) const;

  private:
    bool view_python_number(nb::handle value);
    void view_input(nb::handle value);
    void view_output(nb::handle value);

    View view;
    ik_tensor tensor = {};
    bool weak = false;
    nb::handle huge_int; // a weak operand beyond i64
    union Number {
        int64_t integer;
        double parts[2];
    } number; // the data of a weak operand
};

// Whether the axes lie in memory in a definite order that is not row-major.
bool is_permuted(const ik_tensor &tensor);
