// Uses the C# binding as an engine's script would, slips included. Prints one line for each check.
using System;
using System.Collections.Generic;
using Cullbench;
using Godot;
using UnityEngine;

// The engines' own types that a script sees beside the binding's.
namespace UnityEngine
{
    class Camera { public double Pitch, Yaw, Roll; }
    struct Pose { public double X, Y, Z; }
}

namespace Godot { enum Error { Ok } }

public static class Engine
{
    static readonly Lens Lens = new Lens { Fov = 50, WidthPx = 400, HeightPx = 100, Distance = 6 };

    static Prepared Glass(Scene scene, int x, int y, int z)
    {
        var drawn = new ushort[256];
        drawn[0] = 1;
        return scene.PrepareRows(new ChunkPos { X = x, Y = y, Z = z }, null, drawn, null, 0, true);
    }

    static void Try(string what, Action action)
    {
        try { action(); Console.WriteLine(what + ": done"); }
        catch (Exception error) { Console.WriteLine(what + ": " + error.Message); }
    }

    // Unity turns about z, then x, then y.
    static double[] Turn(Camera camera, double x, double y, double z)
    {
        var v = new[] { x, y, z };
        foreach (var turn in new[] { new[] { camera.Roll, 0, 1 }, new[] { camera.Pitch, 1, 2 }, new[] { camera.Yaw, 2, 0 } })
        {
            double angle = turn[0] * Math.PI / 180, a = v[(int)turn[1]], b = v[(int)turn[2]];
            v[(int)turn[1]] = a * Math.Cos(angle) - b * Math.Sin(angle);
            v[(int)turn[2]] = a * Math.Sin(angle) + b * Math.Cos(angle);
        }
        return v;
    }

    static HashSet<string> Names(ChunkList chunks)
    {
        var names = new HashSet<string>();
        for (int i = 0; i < chunks.Count; i++) names.Add($"{chunks[i].X},{chunks[i].Y},{chunks[i].Z}");
        return names;
    }

    // Both ways that docs/bindings.md gives must keep every chunk whose centre Unity would draw.
    static void CullAsUnity(View view, Camera camera, Pose eye)
    {
        double[][] rows = { Turn(camera, 1, 0, 0), Turn(camera, 0, 1, 0), Turn(camera, 0, 0, -1) };
        var worldToCamera = new double[16];
        for (int row = 0; row < 3; row++)
        {
            for (int column = 0; column < 3; column++) worldToCamera[4 * column + row] = rows[row][column];
            worldToCamera[12 + row] = -(rows[row][0] * eye.X + rows[row][1] * eye.Y + rows[row][2] * eye.Z);
        }
        worldToCamera[15] = 1;
        double scale = 1 / Math.Tan(Lens.Fov * Math.PI / 360), near = 0.05, far = 1000;
        double[] projection = { scale / 4, 0, 0, 0, 0, scale, 0, 0, 0, 0, (far + near) / (near - far), -1, 0, 0, 2 * far * near / (near - far), 0 };
        var byMatrices = Names(view.Cull(CullCamera.FromMatrices(worldToCamera, projection, ClipDepth.ClipMinusOneToOne, Lens)));
        var pose = new CullPose { X = eye.X, Y = eye.Y, Z = eye.Z, Yaw = -camera.Yaw, Pitch = camera.Pitch, Roll = camera.Roll };
        var byPose = Names(view.Cull(CullCamera.FromPose(pose, Lens)));

        int onScreen = 0, lost = 0;
        for (int i = 0; i < 1000; i++)
        {
            int x = i % 10 - 5, y = i / 10 % 10 - 5, z = i / 100 - 5;
            var v = new double[3];
            for (int row = 0; row < 3; row++)
                v[row] = rows[row][0] * (16 * x + 8) + rows[row][1] * (16 * y + 8) + rows[row][2] * (16 * z + 8) + worldToCamera[12 + row];
            if (Math.Abs(v[0] * scale / 4) > -v[2] || Math.Abs(v[1] * scale) > -v[2]) continue;
            onScreen++;
            if (!byMatrices.Contains($"{x},{y},{z}")) lost++;
        }
        Console.WriteLine($"unity: {(onScreen > 50 && byPose.Count < 400 ? lost : -1)} lost, {(byMatrices.SetEquals(byPose) ? "same" : "other")} by pose");
    }

    public static int Main()
    {
        using (Scene scene = new Scene("beam:reuse=ahead", 6), other = new Scene("frustum", 6))
        {
            Prepared chunk = Glass(scene, 0, 0, 1);
            Try("commit elsewhere", () => other.Commit(chunk));
            Try("commit", () => scene.Commit(chunk));
            Try("discard after commit", () => scene.Discard(chunk));
            Try("commit again", () => scene.Commit(chunk));

            var view = new View(scene);
            Job job = default(Job);
            for (int frame = 0; frame < 100 && !view.TakeJob(out job); frame++)
                view.Cull(CullCamera.FromPose(new CullPose { X = 8, Y = 8, Z = 8 + frame / 50.0 }, Lens));
            Try("job", () => job.Run());
            Try("job again", () => job.Run());
            view.Reset();
            for (int frame = 0; frame < 100 && !view.TakeJob(out job); frame++)
                view.Cull(CullCamera.FromPose(new CullPose { X = 8, Y = 8, Z = 8 + frame / 50.0 }, Lens));
            scene.SetDistance(20);
            Try("job after a new distance", () => job.Run());

            for (int i = 0; i < 1000; i++) other.Commit(Glass(other, i % 10 - 5, i / 10 % 10 - 5, i / 100 - 5));
            CullAsUnity(new View(other), new Camera { Pitch = 20, Yaw = 65, Roll = 30 }, new Pose { X = 3.3, Y = 5.1, Z = -7.7 });
        }
        return (int)Error.Ok;
    }
}
