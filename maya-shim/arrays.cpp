// Array attributes with an element for each point. One data handle holds them all, where plugs
// would ask the dependency graph for each.
#include "convert.h"

#include <maya/MArrayDataHandle.h>
#include <maya/MDataHandle.h>
#include <maya/MFnDependencyNode.h>

#include <algorithm>

namespace skinsmith {
namespace {

// Maya leaks a plug's handle unless it is given back.
struct Borrowed {
    explicit Borrowed(const MPlug& source)
        : plug(source), handle(CHECKED(plug.asMDataHandle(status))) {}
    Borrowed(const Borrowed&) = delete;
    ~Borrowed() { plug.destructHandle(handle); }

    MPlug plug;
    MDataHandle handle;
};

// Gives `visit` each element's logical index and value.
template <typename Visit> void each_element(const MDataHandle& handle, Visit visit) {
    MArrayDataHandle array = CHECKED(MArrayDataHandle(handle, status));
    const unsigned count = CHECKED(array.elementCount(status));
    for (unsigned position = 0; position < count; ++position) {
        CHECK(array.jumpToArrayElement(position));
        // Unlike inputValue, it starts no evaluation. Taking the handle has done that.
        visit(CHECKED(array.elementIndex(status)), CHECKED(array.outputValue(status)));
    }
}

} // namespace

rust::Vec<Offset> Scene::offsets(const Plug& plug) const {
    const Borrowed array(find(plug));
    rust::Vec<Offset> found;
    each_element(array.handle, [&](unsigned point, MDataHandle element) {
        const float3& by = element.asFloat3();
        if (by[0] != 0 || by[1] != 0 || by[2] != 0) found.push_back({point, {by[0], by[1], by[2]}});
    });
    return found;
}

rust::Vec<StoredWeight> Scene::weights_beyond(Node cluster,
                                              rust::Slice<const std::uint32_t> slots) const {
    Attached<MFnDependencyNode> fn(object_of(cluster));
    const MObject weights = CHECKED(fn->attribute("weights", status));
    const Borrowed rows(CHECKED(fn->findPlug("weightList", false, status)));
    const std::uint32_t *first = slots.data(), *end = first + slots.size();
    rust::Vec<StoredWeight> found;
    each_element(rows.handle, [&](unsigned point, MDataHandle row) {
        each_element(row.child(weights), [&](unsigned slot, MDataHandle weight) {
            if (std::binary_search(first, end, slot) || weight.asDouble() == 0) return;
            found.push_back({point, slot, weight.asDouble()});
        });
    });
    return found;
}

} // namespace skinsmith
