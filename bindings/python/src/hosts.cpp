#include "hosts.h"

#include "ndarray.h"

namespace {

nb::handle check_hook, producer_hook, before_hook, after_hook;

void check_nested(nb::handle value, int depth) {
    if (is_plain(value) || depth > IK_MAX_NDIM) // NumPy refuses lists that deep
        return;
    const bool is_list = PyList_Check(value.ptr());
    if (!is_list && !PyTuple_Check(value.ptr())) {
        reenter(check_hook, value);
        return;
    }
    const auto size = is_list ? PyList_Size : PyTuple_Size;
    const auto item = is_list ? PyList_GetItem : PyTuple_GetItem;
    // By position, since a hook lets other threads change a list.
    for (Py_ssize_t i = 0; i < size(value.ptr()); i++)
        check_nested(nb::borrow(item(value.ptr(), i)), depth + 1);
}

} // namespace

void load_hosts() {
    const nb::module_ hosts = nb::module_::import_("isokern._hosts");
    check_hook = nb::getattr(hosts, "check_elements").release();
    producer_hook = nb::getattr(hosts, "check_producer").release();
    before_hook = nb::getattr(hosts, "before_write").release();
    after_hook = nb::getattr(hosts, "after_write").release();
}

void check_elements(nb::handle value) { check_nested(value, 0); }

void check_producer(nb::handle value) { reenter(producer_hook, value); }

bool before_write(nb::handle value) { return reenter(before_hook, value).is(Py_True); }

void after_write(nb::handle value) {
    if (!is_ndarray(value))
        reenter(after_hook, value);
}
