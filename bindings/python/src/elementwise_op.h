// An op's number and its rules for dtypes, read once from a line of isokern/_catalogue.py.
#pragma once

#include "promotion.h"
#include <string>

class ElementwiseOp {
  public:
    // A `bool_error` that is not empty is raised for operands that are all bool.
    ElementwiseOp(int number, const std::string &result, const std::string &promotion,
                  std::string bool_error);

    int number() const { return op; }
    ik_dtype input_dtype(const Promotion &operands) const;
    ik_dtype output_dtype(ik_dtype input) const;
    bool computes_in_u8(ik_dtype input) const { return input == IK_BOOL && rule.bool_via_u8; }

    enum class Output { like_input, real_part, truth };

    struct Rule {
        Kind least = Kind::boolean; // of the dtype in which the operands meet
        ik_dtype for_integers = {}; // and bools; or 0 to leave them
        bool bool_via_u8 = false;
    };

  private:
    int op;
    Output output;
    Rule rule;
    std::string refusal_of_bools;
};
