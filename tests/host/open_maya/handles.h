// Data handles on arrays of float3, and on a cluster's weightList.
#pragma once

#include "values.h"

#include <cstdlib>

using float3 = float[3];

namespace stand_in {

// Maya's handles point into the node's own data. Ours is in Python, so it comes a page at a time.
struct PagedArray {
    MObject plug;
    unsigned count = 0;
    bool is_given_back = false;
    // The page: its first position, each element's logical index, and where its values start.
    unsigned first = 0;
    std::vector<int> indices, starts, slots;
    std::vector<double> values;

    MStatus turn_to(unsigned position) {
        if (is_given_back) std::abort();
        if (position - first < indices.size()) return MS::kSuccess;
        Reply reply = call("MArrayDataHandle_page", plug, position);
        first = position;
        for (auto* numbers : {&indices, &starts, &slots}) *numbers = reply.array<int>();
        values = reply.array<double>();
        return reply;
    }
};

} // namespace stand_in

struct MDataHandle {
    enum Level { ARRAY, ELEMENT, WEIGHTS, WEIGHT };

    MDataHandle(const MObject& plug, unsigned count)
        : array(std::make_shared<stand_in::PagedArray>()) {
        array->plug = plug;
        array->count = count;
    }
    MDataHandle child(const MObject& attribute) const {
        expect(level == ELEMENT && attribute.fields->plug == "weights");
        return below(WEIGHTS, at);
    }
    double asDouble() const {
        expect(level == WEIGHT);
        return array->values.at(at);
    }
    float3& asFloat3() {
        expect(level == ELEMENT && array->slots.empty());
        for (unsigned axis = 0; axis < 3; ++axis) {
            vector[axis] = static_cast<float>(array->values.at(3 * at + axis));
        }
        return vector;
    }
    MDataHandle below(Level lower, unsigned place) const {
        MDataHandle handle = *this;
        handle.level = lower;
        handle.at = place;
        return handle;
    }
    // Maya checks no types here, and reads whatever is there.
    void expect(bool is_right_type) const {
        if (!is_right_type || array->is_given_back) std::abort();
    }

    std::shared_ptr<stand_in::PagedArray> array;
    Level level = ARRAY;
    // A position among the page's elements or, for a weight, its values.
    unsigned at = 0;
    float3 vector{};
};

class MArrayDataHandle {
public:
    MArrayDataHandle(const MDataHandle& handle, MStatus*) : whole(handle) {
        whole.expect(is_outer() || whole.level == MDataHandle::WEIGHTS);
    }
    unsigned elementCount(MStatus*) const {
        return is_outer() ? whole.array->count : start(whole.at + 1) - start(whole.at);
    }
    MStatus jumpToArrayElement(unsigned position) {
        if (position >= elementCount(nullptr)) return MS::kFailure;
        const MStatus status = is_outer() ? whole.array->turn_to(position) : MS::kSuccess;
        at = is_outer() ? position - whole.array->first : start(whole.at) + position;
        return status;
    }
    unsigned elementIndex(MStatus*) const {
        const std::vector<int>& indices = is_outer() ? whole.array->indices : whole.array->slots;
        return static_cast<unsigned>(indices.at(at));
    }
    MDataHandle outputValue(MStatus*) const {
        return whole.below(is_outer() ? MDataHandle::ELEMENT : MDataHandle::WEIGHT, at);
    }

private:
    bool is_outer() const { return whole.level == MDataHandle::ARRAY; }
    unsigned start(unsigned row) const {
        return static_cast<unsigned>(whole.array->starts.at(row));
    }

    MDataHandle whole;
    unsigned at = 0;
};
