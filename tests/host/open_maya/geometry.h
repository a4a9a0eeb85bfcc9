// Shapes, components and skin clusters.
#pragma once

#include "nodes.h"

#include <utility>

using int2 = int[2];

struct MFnMesh : stand_in::FunctionSet {
    using FunctionSet::FunctionSet;
    STAND_IN_QUERY(MFnMesh, numVertices, int, .integer())
    STAND_IN_QUERY(MFnMesh, numEdges, int, .integer())
    MStatus getPoints(MPointArray& points) const {
        return fill(stand_in::call("MFnMesh_getPoints", object), points);
    }
    MStatus getVertices(MIntArray& counts, MIntArray& corners) const {
        return fill(stand_in::call("MFnMesh_getVertices", object), counts, corners);
    }
    MStatus getEdgeVertices(int edge, int2& ends) const {
        stand_in::Reply reply = stand_in::call("MFnMesh_getEdgeVertices", object, edge);
        for (int& end : ends) end = reply.integer();
        return reply;
    }
    MStatus getUVSetNames(MStringArray& names) const {
        return collect(stand_in::call("MFnMesh_getUVSetNames", object), names);
    }
    MStatus getUVs(MFloatArray& u, MFloatArray& v, const MString* set) const {
        return fill(stand_in::call("MFnMesh_getUVs", object, *set), u, v);
    }
    MStatus getAssignedUVs(MIntArray& counts, MIntArray& ids, const MString* set) const {
        return fill(stand_in::call("MFnMesh_getAssignedUVs", object, *set), counts, ids);
    }
};

class MItMeshVertex : stand_in::FunctionSet {
public:
    using FunctionSet::FunctionSet;
    MStatus setIndex(int index, int& previous) {
        previous = std::exchange(vertex, index);
        return stand_in::call("MItMeshVertex_setIndex", object, index);
    }
    MStatus getConnectedEdges(MIntArray& edges) {
        return fill(stand_in::call("MItMeshVertex_getConnectedEdges", object, vertex), edges);
    }

private:
    int vertex = 0;
};

namespace stand_in {

struct Nurbs : FunctionSet {
    using FunctionSet::FunctionSet;
    enum Form { kInvalid, kOpen, kClosed, kPeriodic };
    MStatus getCVs(MPointArray& points) const {
        return fill(call("MFnNurbs_getCVs", object), points);
    }

protected:
    int along(const char* name, int axis, MStatus* status) const {
        return ask(status, name, object, axis).integer();
    }
};

} // namespace stand_in

struct MFnNurbsCurve : stand_in::Nurbs {
    using Nurbs::Nurbs;
    int numCVs(MStatus* status) const { return along("MFnNurbs_numCVs", 0, status); }
    int degree(MStatus* status) const { return along("MFnNurbs_degree", 0, status); }
    Form form(MStatus* status) const { return Form(along("MFnNurbs_form", 0, status)); }
};

struct MFnNurbsSurface : stand_in::Nurbs {
    using Nurbs::Nurbs;
    int numCVsInU(MStatus* status) const { return along("MFnNurbs_numCVs", 0, status); }
    int numCVsInV(MStatus* status) const { return along("MFnNurbs_numCVs", 1, status); }
    int degreeU(MStatus* status) const { return along("MFnNurbs_degree", 0, status); }
    int degreeV(MStatus* status) const { return along("MFnNurbs_degree", 1, status); }
    Form formInU(MStatus* status) const { return Form(along("MFnNurbs_form", 0, status)); }
    Form formInV(MStatus* status) const { return Form(along("MFnNurbs_form", 1, status)); }
};

struct MFnLatticeData : stand_in::FunctionSet {
    using FunctionSet::FunctionSet;
    STAND_IN_QUERY(MFnLatticeData, lattice, MObject, )
};

struct MFnLattice : stand_in::FunctionSet {
    using FunctionSet::FunctionSet;
    MStatus getDivisions(unsigned& s, unsigned& t, unsigned& u) {
        stand_in::Reply reply = stand_in::call("MFnLattice_getDivisions", object);
        for (unsigned* count : {&s, &t, &u}) *count = static_cast<unsigned>(reply.integer());
        return reply;
    }
    MPoint point(unsigned s, unsigned t, unsigned u, MStatus* status) {
        stand_in::Reply reply = stand_in::ask(status, "MFnLattice_point", object, s, t, u);
        return {reply.number(), reply.number(), reply.number()};
    }
};

struct MWeight {
    float value;
    float influence() const { return value; }
};

// A component's elements are held as tuples, end to end.
struct MFnComponent : stand_in::FunctionSet {
    using FunctionSet::FunctionSet;
    bool isComplete(MStatus*) const { return object.fields->complete; }
    bool hasWeights() const { return !object.fields->numbers.empty(); }
    MWeight weight(int position, MStatus*) const {
        return {static_cast<float>(object.fields->numbers.at(static_cast<unsigned>(position)))};
    }
    MObject create(MFn::Type type, MStatus*) {
        object.fields->types = type;
        return object;
    }

protected:
    template <typename... Axes> MStatus add(const Axes&... axes) {
        stand_in::Reply reply = stand_in::call("MFnComponent_addElements", axes...);
        object.fields->elements = reply.array<int>();
        return reply;
    }
    MStatus get(std::initializer_list<MIntArray*> axes) const {
        std::size_t position = 0;
        for (const int index : object.fields->elements) {
            axes.begin()[position++ % axes.size()]->append(index);
        }
        return stand_in::call("MFnComponent_getElements");
    }
};

struct MFnSingleIndexedComponent : MFnComponent {
    using MFnComponent::MFnComponent;
    MStatus addElements(MIntArray& elements) { return add(elements); }
    MStatus getElements(MIntArray& elements) const { return get({&elements}); }
};

struct MFnDoubleIndexedComponent : MFnComponent {
    using MFnComponent::MFnComponent;
    MStatus addElements(const MIntArray& u, const MIntArray& v) { return add(u, v); }
    MStatus getElements(MIntArray& u, MIntArray& v) const { return get({&u, &v}); }
};

struct MFnTripleIndexedComponent : MFnComponent {
    using MFnComponent::MFnComponent;
    MStatus addElements(const MIntArray& s, const MIntArray& t, const MIntArray& u) {
        return add(s, t, u);
    }
    MStatus getElements(MIntArray& s, MIntArray& t, MIntArray& u) const {
        return get({&s, &t, &u});
    }
};

// There is no deformerSet, which fails from Maya 2022, and setWeights takes no oldValues, which
// spans every influence. A shim that used either would not compile.
struct MFnSkinCluster : stand_in::FunctionSet {
    using FunctionSet::FunctionSet;
    STAND_IN_QUERY(MFnSkinCluster, numOutputConnections, unsigned, .integer())
    unsigned indexForOutputConnection(unsigned connection, MStatus* status) const {
        const char* name = "MFnSkinCluster_indexForOutputConnection";
        return static_cast<unsigned>(stand_in::ask(status, name, object, connection).integer());
    }
    MStatus getPathAtIndex(unsigned index, MDagPath& path) const {
        stand_in::Reply reply = stand_in::call("MFnSkinCluster_getPathAtIndex", object, index);
        path = MDagPath(reply);
        return reply;
    }
    MObject getComponentAtIndex(unsigned index, MStatus* status) {
        return MObject(stand_in::ask(status, "MFnSkinCluster_getComponentAtIndex", object, index));
    }
    unsigned influenceObjects(MDagPathArray& paths, MStatus* status) const {
        *status = collect(stand_in::call("MFnSkinCluster_influenceObjects", object), paths);
        return paths.length();
    }
    unsigned indexForInfluenceObject(const MDagPath& path, MStatus* status) const {
        const char* name = "MFnSkinCluster_indexForInfluenceObject";
        return static_cast<unsigned>(stand_in::ask(status, name, object, path).integer());
    }
    MStatus getWeights(const MDagPath& path, const MObject& component, MDoubleArray& weights,
                       unsigned& influenceCount) const {
        stand_in::Reply reply =
            stand_in::call("MFnSkinCluster_getWeights", object, path, component);
        influenceCount = static_cast<unsigned>(reply.integer());
        return fill(std::move(reply), weights);
    }
    MStatus setWeights(const MDagPath& path, const MObject& component, MIntArray& influences,
                       MDoubleArray& values, bool normalize = true) {
        return stand_in::call("MFnSkinCluster_setWeights", object, path, component, influences,
                              values, normalize);
    }
};
