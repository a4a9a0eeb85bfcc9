// The geometry that a plug holds.
#include "convert.h"

#include <maya/MFloatArray.h>
#include <maya/MFnLattice.h>
#include <maya/MFnLatticeData.h>
#include <maya/MFnMesh.h>
#include <maya/MFnNurbsCurve.h>
#include <maya/MFnNurbsSurface.h>
#include <maya/MItMeshVertex.h>
#include <maya/MPointArray.h>

namespace skinsmith {
namespace {

unsigned count(int value) { return static_cast<unsigned>(value); }

MObject lattice_in(const MObject& data) {
    return CHECKED(Attached<MFnLatticeData>(data)->lattice(status));
}

MPointArray lattice_points(const MObject& data) {
    Attached<MFnLattice> lattice(lattice_in(data));
    unsigned s_count = 0, t_count = 0, u_count = 0;
    CHECK(lattice->getDivisions(s_count, t_count, u_count));
    MPointArray points;
    for (unsigned u = 0; u < u_count; ++u) {
        for (unsigned t = 0; t < t_count; ++t) {
            for (unsigned s = 0; s < s_count; ++s) {
                CHECK(points.append(CHECKED(lattice->point(s, t, u, status))));
            }
        }
    }
    return points;
}

Faces to_faces(const MIntArray& counts, const MIntArray& corners) {
    Faces faces;
    append(faces.counts, counts);
    append(faces.corners, corners);
    return faces;
}

} // namespace

Grid Scene::grid(const Plug& plug) const {
    const MObject geometry = data(plug);
    Grid found{Part::Other, {1, 1, 1}, {0, 0, 0}};
    if (geometry.hasFn(MFn::kMeshData)) {
        found.part = Part::Vertices;
        found.size[0] = count(CHECKED(Attached<MFnMesh>(geometry)->numVertices(status)));
    } else if (geometry.hasFn(MFn::kNurbsCurveData)) {
        Attached<MFnNurbsCurve> curve(geometry);
        found.part = Part::CurveCvs;
        found.size[0] = count(CHECKED(curve->numCVs(status)));
        if (CHECKED(curve->form(status)) == MFnNurbsCurve::kPeriodic) {
            found.repeated[0] = count(CHECKED(curve->degree(status)));
        }
    } else if (geometry.hasFn(MFn::kNurbsSurfaceData)) {
        Attached<MFnNurbsSurface> surface(geometry);
        found.part = Part::SurfaceCvs;
        found.size[0] = count(CHECKED(surface->numCVsInU(status)));
        found.size[1] = count(CHECKED(surface->numCVsInV(status)));
        if (CHECKED(surface->formInU(status)) == MFnNurbsSurface::kPeriodic) {
            found.repeated[0] = count(CHECKED(surface->degreeU(status)));
        }
        if (CHECKED(surface->formInV(status)) == MFnNurbsSurface::kPeriodic) {
            found.repeated[1] = count(CHECKED(surface->degreeV(status)));
        }
    } else if (geometry.hasFn(MFn::kLatticeData)) {
        Attached<MFnLattice> lattice(lattice_in(geometry));
        found.part = Part::LatticePoints;
        CHECK(lattice->getDivisions(found.size[0], found.size[1], found.size[2]));
    }
    return found;
}

rust::Vec<double> Scene::points(const Plug& plug) const {
    const MObject geometry = data(plug);
    MPointArray found;
    if (geometry.hasFn(MFn::kMeshData)) {
        CHECK(Attached<MFnMesh>(geometry)->getPoints(found));
    } else if (geometry.hasFn(MFn::kNurbsCurveData)) {
        CHECK(Attached<MFnNurbsCurve>(geometry)->getCVs(found));
    } else if (geometry.hasFn(MFn::kNurbsSurfaceData)) {
        CHECK(Attached<MFnNurbsSurface>(geometry)->getCVs(found));
    } else {
        found = lattice_points(geometry);
    }
    rust::Vec<double> coordinates;
    coordinates.reserve(std::size_t{3} * found.length());
    for (unsigned i = 0; i < found.length(); ++i) {
        const MPoint& point = found[i];
        for (const double value : {point.x, point.y, point.z}) coordinates.push_back(value);
    }
    return coordinates;
}

Faces Scene::faces(const Plug& plug) const {
    MIntArray counts, corners;
    CHECK(Attached<MFnMesh>(data(plug))->getVertices(counts, corners));
    return to_faces(counts, corners);
}

int Scene::edge_count(const Plug& plug) const {
    return CHECKED(Attached<MFnMesh>(data(plug))->numEdges(status));
}

rust::Vec<int> Scene::edges(const Plug& plug, rust::Slice<const int> ids) const {
    Attached<MFnMesh> mesh(data(plug));
    rust::Vec<int> found;
    found.reserve(2 * ids.size());
    for (const int id : ids) {
        int2 ends{};
        CHECK(mesh->getEdgeVertices(id, ends));
        for (const int vertex : ends) found.push_back(vertex);
    }
    return found;
}

rust::Vec<int> Scene::edges_at(const Plug& plug, rust::Slice<const int> vertices) const {
    Attached<MItMeshVertex> vertex(data(plug));
    rust::Vec<int> found;
    for (const int index : vertices) {
        int previous = 0;
        MIntArray connected;
        CHECK(vertex->setIndex(index, previous));
        CHECK(vertex->getConnectedEdges(connected));
        append(found, connected);
    }
    return found;
}

rust::Vec<rust::String> Scene::uv_set_names(const Plug& plug) const {
    MStringArray names;
    CHECK(Attached<MFnMesh>(data(plug))->getUVSetNames(names));
    return to_rust(names);
}

Uvs Scene::uvs(const Plug& plug, rust::Str set) const {
    Attached<MFnMesh> mesh(data(plug));
    const MString name = to_maya(set);
    MFloatArray u, v;
    MIntArray counts, corners;
    CHECK(mesh->getUVs(u, v, &name));
    CHECK(mesh->getAssignedUVs(counts, corners, &name));
    Uvs found{{}, {}, to_faces(counts, corners)};
    append(found.u, u);
    append(found.v, v);
    return found;
}

} // namespace skinsmith
