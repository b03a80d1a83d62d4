package deploy_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"go.yaml.in/yaml/v3"

	"gridstake/internal/testonly/servertest"
)

// schemaModule holds OpenAPI documents that an API server gave. It is downloaded, and not compiled.
const schemaModule = "k8s.io/client-go@v0.37.2"

// manifest returns the objects of both files as JSON, by kind.
func manifest(t *testing.T) map[string]servertest.Response {
	t.Helper()
	objects := map[string]servertest.Response{}
	both := read(t, "kubernetes-volume.yml") + "\n---\n" + read(t, "kubernetes.yml")
	for document := range strings.SplitSeq(both, "\n---\n") {
		var object map[string]any
		if err := yaml.Unmarshal([]byte(document), &object); err != nil {
			t.Fatal(err)
		}
		text, err := json.Marshal(object)
		if err != nil {
			t.Fatal(err)
		}
		objects[fmt.Sprint(object["kind"])] = servertest.Response{Body: string(text)}
	}
	return objects
}

// kubernetesSchemas returns the schemas of the groups core and apps. Like kubectl, they reject unknown fields.
func kubernetesSchemas(t *testing.T) openapi3.Schemas {
	t.Helper()
	download := exec.Command("go", "mod", "download", "-json", schemaModule)
	download.Dir = t.TempDir() // outside our module, whose go.sum it would change
	output, err := download.Output()
	if err != nil {
		t.Skipf("%s cannot be downloaded: %s", schemaModule, output)
	}
	module := servertest.Decode[struct{ Dir string }](t, servertest.Response{Body: string(output)})
	schemas := openapi3.Schemas{}
	for _, name := range []string{"api__v1_openapi.json", "apis__apps__v1_openapi.json"} {
		file := filepath.Join(module.Dir, "openapi/openapitest/testdata", name)
		document, err := openapi3.NewLoader().LoadFromFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for name, schema := range document.Components.Schemas {
			if len(schema.Value.Properties) > 0 {
				schema.Value.WithoutAdditionalProperties()
			}
			schemas[name] = schema
		}
	}
	return schemas
}

func TestTheManifestFitsKubernetesSchema(t *testing.T) {
	if testing.Short() {
		t.Skip("it downloads the schema")
	}
	t.Parallel()
	schemas := kubernetesSchemas(t)
	for kind, text := range manifest(t) {
		object := servertest.Decode[map[string]any](t, text)
		group := map[any]string{"v1": "core.v1", "apps/v1": "apps.v1"}[object["apiVersion"]]
		schema := schemas["io.k8s.api."+group+"."+kind]
		if schema == nil {
			t.Fatalf("Kubernetes has no %s in %v", kind, object["apiVersion"])
		}
		if err := schema.Value.VisitJSON(object); err != nil {
			t.Errorf("%s: %v", kind, err)
		}
		object["spec"].(map[string]any)["misspelt"] = true
		if schema.Value.VisitJSON(object) == nil {
			t.Errorf("the schema of %s takes any field", kind)
		}
	}
}

func TestDeletingTheManifestLeavesTheVolume(t *testing.T) {
	if strings.Contains(read(t, "kubernetes.yml"), "kind: PersistentVolumeClaim") {
		t.Error("kubectl delete -f kubernetes.yml would delete the journal")
	}
}

type deployment struct {
	Spec struct {
		Replicas int
		Strategy struct{ Type string }
		Template struct{ Spec pod }
	}
}

type pod struct {
	SecurityContext struct{ FSGroup int }
	Containers      [1]struct {
		Env                           []struct{ Name, Value string }
		LivenessProbe, ReadinessProbe struct{ HTTPGet struct{ Path string } }
		VolumeMounts                  [1]struct{ Name, MountPath string }
	}
	Volumes [1]struct {
		Name                  string
		PersistentVolumeClaim struct{ ClaimName string }
	}
}

func TestTheManifestsPodKeepsItsClaims(t *testing.T) {
	t.Parallel()
	objects := manifest(t)
	spec := servertest.Decode[deployment](t, objects["Deployment"]).Spec
	pod := spec.Template.Spec
	container, volume := pod.Containers[0], pod.Volumes[0]
	volumeClaim := servertest.Decode[struct{ Metadata struct{ Name string } }](t, objects["PersistentVolumeClaim"])
	if spec.Replicas != 1 || spec.Strategy.Type != "Recreate" {
		t.Errorf("two pods would want the journal: %+v", spec)
	}
	if container.VolumeMounts[0].Name != volume.Name ||
		volume.PersistentVolumeClaim.ClaimName != volumeClaim.Metadata.Name {
		t.Errorf("the pod does not mount %s: %+v", volumeClaim.Metadata.Name, pod)
	}
	user := fmt.Sprintf("USER %[1]d:%[1]d\n", pod.SecurityContext.FSGroup)
	if !strings.Contains(read(t, "../Dockerfile"), user) {
		t.Errorf("fsGroup is %d, which is not the image's group", pod.SecurityContext.FSGroup)
	}

	// Only the volume outlives a pod, as each server has a new working directory.
	disk := t.TempDir()
	var flags []string
	for _, variable := range container.Env {
		if variable.Value == "" { // It comes from the Secret.
			variable.Value = secret
		}
		if path.Dir(variable.Value) == container.VolumeMounts[0].MountPath {
			variable.Value = filepath.Join(disk, path.Base(variable.Value))
		}
		name := strings.ToLower(strings.TrimPrefix(variable.Name, "GRIDSTAKE_"))
		flags = append(flags, "--"+strings.ReplaceAll(name, "_", "-"), variable.Value)
	}
	first := servertest.Start(t, flags...)
	claim := first.As(token(t, "--owner=shop", "--admin")).Stake(t, square(0))
	first.Kill()
	second := servertest.Start(t, flags...)
	second.Get(t, claim.Path())
	second.Post(t, "/claims", square(1).String(), 401)
	second.Get(t, container.LivenessProbe.HTTPGet.Path)
	second.Get(t, container.ReadinessProbe.HTTPGet.Path)
}
